-- Works in a real Neovim as a user would. tests/editors/test_neovim.py makes the repository.
vim.opt.runtimepath:append(arg[1])
require('agentdiet').setup()

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), 'waited in vain for ' .. what)
end

local function text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), '\n')
end

--- The diagnostic of a rule, and the words that it marks.
local function marked(buf, rule)
  for _, d in ipairs(vim.diagnostic.get(buf)) do
    if d.code == rule then
      return d, vim.api.nvim_buf_get_text(buf, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
    end
  end
end

local function edit(name)
  vim.cmd.edit(name)
  return vim.api.nvim_get_current_buf()
end

local function quick_fix(buf, rule)
  await(rule, function()
    return marked(buf, rule) ~= nil
  end)
  local found = marked(buf, rule)
  vim.api.nvim_set_current_buf(buf)
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred
    end,
  })
end

edit('src/main.py')
assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0, 'a source file started the server')

-- A diagnostic on the right words.
local guide = edit('CLAUDE.md')
await('a diagnostic', function()
  return marked(guide, 'stale-reference/path') ~= nil
end)
assert(select(2, marked(guide, 'stale-reference/path')) == 'docs/Style.md')
await('a lens', function()
  local found = vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = guide } or guide)
  return vim.inspect(found):find('tokens · always · Claude Code') ~= nil
end)

-- It clears when another file is edited, and not saved.
assert(marked(guide, 'stale-reference/anchor'))
local style = edit('docs/style.md')
vim.api.nvim_buf_set_lines(style, -1, -1, false, { '', '## Naming' })
await('the anchor to be found', function()
  return marked(guide, 'stale-reference/anchor') == nil
end)

-- A quick fix.
quick_fix(guide, 'stale-reference/path')
await('the fix', function()
  return text(guide):find('😀 é Read `docs/style.md` first.', 1, true) and #vim.diagnostic.get(guide) == 0
end)

-- An edit for an older buffer is refused, even as the second of two.
local client = assert(vim.lsp.get_clients({ name = 'agentdiet' })[1])
local function insertion(buf, age)
  local top = { line = 0, character = 0 }
  return {
    textDocument = { uri = vim.uri_from_bufnr(buf), version = vim.lsp.util.buf_versions[buf] - age },
    edits = { { range = { start = top, ['end'] = top }, newText = 'LATE' } },
  }
end
local late = { edit = { documentChanges = { insertion(style, 0), insertion(guide, 1) } } }
assert(not client.handlers['workspace/applyEdit'](nil, late, { client_id = client.id }).applied)
assert(not (text(style) .. text(guide)):find('LATE'))

-- A change on disk, which Neovim does not report, and "fix all".
assert(os.rename('src/main.py', 'src/entry.py'))
await('the rename to be proven', function()
  local found = marked(guide, 'stale-reference/path')
  return found ~= nil and found.message:find('src/entry.py') ~= nil
end)
vim.cmd.AgentdietFixAll()
await('every fix', function()
  return text(guide):find('`src/entry.py`') ~= nil and vim.uv.fs_stat('.cursor/rules/tabs.mdc') ~= nil
end)

local rule = edit('.cursor/rules/tabs.mdc')
assert(vim.bo[rule].filetype == 'markdown')
await('the server to take the rule', function()
  return #vim.lsp.get_clients({ bufnr = rule }) == 1
end)
assert(#vim.lsp.get_clients() == 1, 'one repository got several servers')

vim.cmd('AgentdietContext claude-code')
await('the context', function()
  return text(0):find('==> CLAUDE.md <==') ~= nil
end)
assert(text(0):find('src/entry.py') and not vim.bo.modifiable)

vim.cmd('checkhealth agentdiet')
await('the health report', function()
  return text(0):find('running in') ~= nil
end)
assert(text(0):find('OK agentdiet %d') and not text(0):find('ERROR'), text(0))
vim.lsp.config('agentdiet', { cmd = { 'no-such-program', 'lsp' } })
vim.cmd('checkhealth agentdiet')
await('advice on installing', function()
  return text(0):find('pipx install') ~= nil
end)

assert(vim.v.errmsg == '', vim.v.errmsg)
client:stop()
await('the server to stop', function()
  return #vim.lsp.get_clients() == 0
end)
io.stdout:write('done\n')
