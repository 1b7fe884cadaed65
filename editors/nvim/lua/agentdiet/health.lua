local M = {}

function M.check()
  local health = vim.health
  health.start('agentdiet')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Neovim 0.11 or later is needed')
  end

  local program = vim.lsp.config.agentdiet.cmd[1]
  if vim.fn.executable(program) == 0 then
    return health.error(program .. ' is not on PATH', {
      'Install it: run `pipx install .` in a clone of the agentdiet repository.',
      "Or say where it is: require('agentdiet').setup({ cmd = { '/path/to/agentdiet', 'lsp' } })",
    })
  end
  local command = vim.list_extend(vim.deepcopy(vim.lsp.config.agentdiet.cmd), { '--version' })
  local run = vim.system(command, { text = true }):wait(20000)
  if run.code == 0 then
    health.ok(vim.trim(run.stdout) .. ' at ' .. vim.fn.exepath(program))
  else
    health.error(program .. ' does not run: ' .. vim.trim(run.stderr))
  end

  if vim.fn.executable('git') == 1 then
    health.ok('git is there, so renamed and deleted files can be proven')
  else
    health.warn('git is not on PATH, so fewer stale references can be proven')
  end
  if vim.fn.exists(':AgentdietContext') == 0 then
    health.warn('The plugin is not set up', "Call require('agentdiet').setup()")
  end
  local clients = vim.lsp.get_clients({ name = 'agentdiet' })
  for _, client in ipairs(clients) do
    health.ok('running in ' .. client.root_dir)
  end
  if #clients == 0 then
    health.info('No server is running. One starts when an instruction file is opened.')
  end
end

return M
