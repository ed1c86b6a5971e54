-- The `bicameral lsp` process: starting it, restarting it, and asking it things.

local text = require('bicameral.text')

local M = {}

local START_LIMIT_MS = 30000
local CRASH_LIMIT, CRASH_WINDOW_MS = 5, 180000
local SIGTERM = 15

M.HOW_TO_INSTALL = 'Install it with `pipx install .` in a clone of Bicameral, or set `cmd` (:help bicameral-settings).'

local crashes = {}

--- The repository that holds a buffer's file, if it has a file and is in one.
---@param buffer integer
---@return string?
function M.root_of(buffer)
  return M.has_file(buffer) and (vim.fs.root(buffer, '.git') or vim.fs.root(buffer, '.bicameral')) or nil
end

---@param buffer integer
function M.has_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]+://')
end

--- The server's program, when it can't be run.
---@return string?
function M.missing_program()
  local command = vim.lsp.config.bicameral.cmd
  return type(command) == 'table' and vim.fn.executable(command[1]) == 0 and command[1] or nil
end

--- A running client for the buffer or else the working folder, started if need be. Says why when there is none.
---@param buffer integer
---@return vim.lsp.Client?
function M.client_for(buffer)
  local client = vim.lsp.get_clients({ name = 'bicameral', bufnr = buffer })[1]
  if client and not client:is_stopped() then
    return client
  end
  local program = M.missing_program()
  if program then
    return text.fail(('the program `%s` was not found. %s'):format(program, M.HOW_TO_INSTALL))
  end
  local folder = vim.fn.getcwd()
  -- A side of a diff has no file, so it notes its repository.
  local root = vim.b[buffer].bicameral_root or M.root_of(buffer)
  local id = M.start(buffer, root or vim.fs.root(folder, '.git') or folder)
  client = id and vim.lsp.get_client_by_id(id)
  vim.wait(START_LIMIT_MS, function()
    return not client or client.initialized or client:is_stopped()
  end)
  if client and client.initialized and not client:is_stopped() then
    return client
  end
  return text.fail('the server did not start. See :checkhealth bicameral')
end

---@param buffer integer
function M.attach_if_enabled(buffer)
  local root = M.is_enabled() and not M.missing_program() and M.root_of(buffer)
  if root then
    M.start(buffer, root)
  end
end

function M.is_enabled()
  if vim.lsp.is_enabled then
    return vim.lsp.is_enabled('bicameral')
  end
  -- The first releases of Neovim 0.11 have only this.
  return vim.tbl_get(vim.lsp, '_enabled_configs', 'bicameral') ~= nil
end

---@param buffer integer
---@param root string
---@return integer? client_id
function M.start(buffer, root)
  local config = vim.tbl_extend('force', vim.deepcopy(vim.lsp.config.bicameral), { root_dir = root })
  return vim.lsp.start(config, { bufnr = buffer, attach = M.has_file(buffer) })
end

local function start_again(client, buffers)
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, buffers)) do
    M.start(buffer, client.root_dir)
  end
end

--- Starts the client's server anew, for the same buffers.
---@param client vim.lsp.Client
function M.restart(client)
  local buffers = vim.tbl_keys(client.attached_buffers)
  client:stop(true)
  vim.wait(START_LIMIT_MS, function()
    return vim.lsp.get_client_by_id(client.id) == nil
  end)
  start_again(client, buffers)
end

--- Restarts a server that crashed. Neovim calls this from its event loop, before it forgets the client.
function M.on_exit(code, signal, client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  local buffers = client and vim.tbl_keys(client.attached_buffers) or {}
  local crashed = (code ~= 0 or signal ~= 0) and signal ~= SIGTERM
  vim.defer_fn(function()
    -- Neovim itself would leave the diagnostics of closed files behind.
    for id, namespace in pairs(vim.diagnostic.get_namespaces()) do
      if vim.endswith(namespace.name, '.bicameral.' .. client_id) then
        vim.diagnostic.reset(id)
      end
    end
    if not (client and crashed) or vim.v.exiting ~= vim.NIL then
      return
    end
    crashes = vim.tbl_filter(function(time)
      return vim.uv.now() - time < CRASH_WINDOW_MS
    end, crashes)
    table.insert(crashes, vim.uv.now())
    if #crashes >= CRASH_LIMIT then
      return text.fail('the server keeps stopping, so it was not restarted. See :checkhealth bicameral')
    end
    start_again(client, buffers)
  end, 100)
end

--- Asks the server, and shows a failure as one plain message.
---@param client vim.lsp.Client
---@param on_result fun(result: table)
function M.request(client, method, parameters, on_result)
  local sent = client:request(method, parameters, function(failure, result)
    if failure then
      text.fail(failure.message)
    else
      on_result(M.without_nulls(result))
    end
  end)
  if not sent then
    text.fail('the server is not running. Run :Bicameral restart')
  end
end

---@param client vim.lsp.Client
---@param on_result fun(result: { message: string, decisions: table[] })
function M.execute(client, command, argument, on_result)
  M.request(client, 'workspace/executeCommand', { command = command, arguments = { argument } }, on_result)
end

--- JSON's null arrives as nil in Neovim 0.11, and as vim.NIL from 0.12.
function M.without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(M.without_nulls, value)
  elseif value ~= vim.NIL then
    return value
  end
end

---@param client vim.lsp.Client
function M.setting(client, name, default)
  local value = vim.tbl_get(client.settings, 'bicameral', name)
  if value == nil then
    return default
  end
  return value
end

return M
