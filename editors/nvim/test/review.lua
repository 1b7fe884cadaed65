-- A reader's finding: its words, its evidence and its replacement.
vim.opt.runtimepath:append(arg[1])
require('agentdiet').setup({ cmd = { arg[2] .. '/agentdiet', 'lsp' } })
vim.cmd.edit('AGENTS.md')

local function await_findings(count)
  assert(vim.wait(60000, function()
    return #vim.diagnostic.get(0) == count
  end, 20))
end

await_findings(1)
local found = vim.diagnostic.get(0)[1]
assert(found.code == 'review/false')
assert(vim.endswith(found.user_data.lsp.relatedInformation[1].location.uri, 'src/server.py'))

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.ui.select = function(items, _, choose)
  choose(items[1])
end
vim.lsp.buf.code_action()
await_findings(0)
assert(vim.api.nvim_get_current_line() == 'The server listens on port 4100 by default.')
io.stdout:write('done\n')
