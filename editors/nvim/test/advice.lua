-- What a new user meets: a server that does not start, a refused fix, and questions.
vim.opt.runtimepath:append(arg[1])
local program = arg[2] .. '/agentdiet'
local said = {}
vim.notify = function(message)
  table.insert(said, message)
end
vim.lsp.handlers['window/showMessage'] = function(_, params)
  vim.notify(params.message)
end

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), 'waited in vain for ' .. what .. vim.inspect(said))
end

local function hears(words)
  await(words, function()
    return table.concat(said):find(words, 1, true) ~= nil
  end)
end

local function shows(words)
  await(words, function()
    return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\n'):find(words, 1, true) ~= nil
  end)
end

local function finding(rule)
  local found
  await(rule, function()
    found = vim.iter(vim.diagnostic.get(0)):find(function(each)
      return each.code == rule
    end)
    return found ~= nil and #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  return found
end

--- Takes the action in this position of the next menu, which must have these words.
local function will_choose(position, words)
  vim.ui.select = function(items, _, choose)
    assert(items[position].action.title:find(words, 1, true), vim.inspect(items[position].action))
    choose(items[position])
    vim.notify('chose ' .. words)
  end
end

require('agentdiet').setup({ cmd = { 'no-such-program', 'lsp' } })
vim.cmd.edit('AGENTS.md')
hears('no-such-program was not found, so nothing is checked. Run `pipx install .`')

require('agentdiet').setup({ cmd = { program, 'lsp' } })
vim.cmd.edit()
hears('exit status 1, so nothing is checked')
vim.cmd.AgentdietLog()
shows('No module named pygls')
vim.cmd.close()

vim.fn.writefile({}, arg[2] .. '/../repaired')
require('agentdiet').setup({ cmd = { program, 'lsp' }, show_info = true })
vim.cmd.edit('.cursorrules')
local copy = finding('duplicate/across-files')
assert(copy.severity <= vim.diagnostic.severity.INFO)
local rest = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.HINT })
assert(#rest == 1 and rest[1].lnum == 0 and rest[1].end_lnum == 2 and rest[1]._tags.unnecessary)

vim.cmd.AgentdietExplain()
shows('# duplicate/across-files')
vim.cmd.close()

-- From the last line of the duplicate: why it is not fixed, then what unlocks the fix.
vim.api.nvim_win_set_cursor(0, { 3, 5 })
will_choose(1, 'Cannot fix: Zed would lose')
vim.lsp.buf.code_action()
hears('If no other agent is used here')
will_choose(2, 'set `agents` in .agentdiet.toml')
vim.lsp.buf.code_action()
await('the fix and its setting', function()
  return not vim.fn.getline(1):find('Store every time') and vim.uv.fs_stat('.agentdiet.toml') ~= nil
end)
vim.cmd.write()

vim.cmd.edit('CLAUDE.md')
finding('misconfigured/hidden-file')
will_choose(1, '@AGENTS.md')
vim.lsp.buf.code_action()
shows('\n@AGENTS.md')
vim.cmd.write()

local function run_lens(line)
  local buf = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = 'agentdiet', bufnr = buf })[1]
  local params = { textDocument = { uri = vim.uri_from_bufnr(buf) } }
  local lens = vim.iter(client:request_sync('textDocument/codeLens', params, 60000).result):find(function(each)
    return each.range.start.line == line - 1
  end)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  client:exec_cmd(lens.command, { bufnr = buf })
end
run_lens(1)
shows('Loaded by')
vim.cmd.close()
will_choose(1, 'to docs/agents/')
run_lens(7)
hears('chose to docs/agents/')

local opened
vim.ui.open = function(path)
  opened = path
end
vim.cmd.AgentdietReport()
await('the report', function()
  return opened ~= nil
end)
assert(table.concat(vim.fn.readfile(opened)):find('CLAUDE.md', 1, true))

vim.cmd.help('agentdiet')
for name in pairs(vim.api.nvim_get_commands({})) do
  if vim.startswith(name, 'Agentdiet') then
    vim.cmd.help(':' .. name)
    assert(vim.fn.getline('.'):find('*:' .. name .. '*', 1, true))
  end
end
io.stdout:write('done\n')
