--- Which buffers the server is told about. It ignores those that turn out not to matter.
local M = {}

local function set(words)
  local members = {}
  for word in words:gmatch('%S+') do
    members[word] = true
  end
  return members
end

local names = set([[
  agents.md agent.md agents.override.md agents.local.md claude.md claude.local.md gemini.md
  skill.md soul.md copilot-instructions.md .cursorrules .windsurfrules .clinerules .roorules
  .roomodes .rules .goosehints .mcp.json opencode.json opencode.jsonc .aider.conf.yml
  qwen.md crush.md .continuerules .kilocoderules kilo.json kilo.jsonc crush.json .crush.json
  .crushrc
  .agentdiet.toml .agentdietignore .agentdiet-baseline.json .agentdiet-review.json
  rulesync.jsonc boost.json
]])
local folders = set([[
  .agents .amp .claude .cline .clinerules .codex .continue .cursor .devin .gemini .goose .grok
  .junie .kiro .opencode .roo .windsurf .ruler .rulesync .ai
  .agent .claude-plugin .crush .kilo .kilocode .pi .qwen
]])
local in_github = set('agents chatmodes instructions prompts skills')
-- What instructions import, or are checked against.
local related_suffixes = set('md mdc mdx markdown txt')
local related_names = set([[
  package.json composer.json pyproject.toml makefile justfile taskfile.yml mcp.json settings.json
]])

--- The folder that holds the agent's own folder, if the path leads through one.
local function above_agent_folder(path)
  for folder in vim.fs.parents(path) do
    local name, above = vim.fs.basename(folder), vim.fs.dirname(folder)
    if folders[name] then
      return above
    elseif vim.fs.basename(above) == '.github' and in_github[name] then
      return vim.fs.dirname(above)
    end
  end
end

local function has_instructions(root)
  for name in vim.fs.dir(root) do
    if names[name:lower()] or folders[name] then
      return true
    end
  end
  for name in vim.fs.dir(root .. '/.github') do
    if names[name] or in_github[name] then
      return true
    end
  end
  return #vim.tbl_filter(function(client)
    return client.root_dir == root
  end, vim.lsp.get_clients({ name = 'agentdiet' })) > 0
end

--- The folder to start the server in for a file, or nil if the file is of no concern.
function M.root(path)
  if path == '' or path:match('^%a[%w+.-]+://') then
    return nil
  end
  local name = vim.fs.basename(path):lower()
  local repository = vim.fs.root(path, '.git')
  local owner = above_agent_folder(path)
  if owner or names[name] or vim.endswith(path, '/.vscode/mcp.json') then
    local folder = vim.fs.dirname(path)
    local is_dotted = vim.startswith(vim.fs.basename(folder), '.')
    return repository or owner or (is_dotted and vim.fs.dirname(folder) or folder)
  end
  local is_related = related_names[name] or related_suffixes[name:match('%.(%w+)$')]
  return is_related and repository and has_instructions(repository) and repository or nil
end

return M
