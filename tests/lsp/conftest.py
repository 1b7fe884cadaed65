import pytest_asyncio
from lsprotocol import types

from tests.lsp.editor import Editor


@pytest_asyncio.fixture
async def start(repo):
    """Starts a real server. No test may leave it dead, or with a bug in its log."""
    editors = []

    async def started(root=repo.root, encoding="utf-16", **settings):
        editors.append(Editor(root, encoding))
        return await editors[-1].start(**settings)

    yield started
    for client in (editor.client for editor in editors):
        await client.shutdown_session()
        await client.stop()
        said = (*client.log_messages, *client.messages)
        assert [m.message for m in said if m.type == types.MessageType.Error] == []
        assert client._server.returncode == 0
