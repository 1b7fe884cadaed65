from agentdiet.cli.main import run

run()
