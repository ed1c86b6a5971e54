local M = {}

local ANSWER_LIMIT_MS = 10000

local function check_program(server)
  local command, missing = vim.lsp.config.bicameral.cmd, server.missing_program()
  if missing then
    vim.health.error(('The program `%s` was not found'):format(missing), server.HOW_TO_INSTALL)
  elseif type(command) == 'table' then
    vim.health.ok('The program is ' .. vim.fn.exepath(command[1]))
  end
  if server.is_enabled() then
    vim.health.ok('It starts for each file in a repository')
  else
    vim.health.warn('It starts only when you run :Bicameral', "Call require('bicameral').setup()")
  end
end

local function check_client(client)
  local reply, problem = client:request_sync('bicameral/decisions', vim.empty_dict(), ANSWER_LIMIT_MS)
  if not reply or reply.err then
    problem = reply and reply.err.message or problem or 'no answer'
    return vim.health.error(('%s: %s'):format(client.root_dir, problem), 'Run :Bicameral restart')
  end
  local drifted = vim.tbl_filter(function(decision)
    return decision.status == 'drifted'
  end, reply.result.decisions)
  local version = vim.tbl_get(client, 'server_info', 'version') or 'of an unknown version'
  local report = 'Server %s answers for %s. Decisions: %d, drifted: %d'
  vim.health.ok(report:format(version, client.root_dir, #reply.result.decisions, #drifted))
end

function M.check()
  vim.health.start('Set-up')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Bicameral needs Neovim 0.11 or later')
  end
  check_program(require('bicameral.server'))

  vim.health.start('Servers')
  local clients = vim.lsp.get_clients({ name = 'bicameral' })
  if #clients == 0 then
    vim.health.info('None is running. One starts when you open a file in a repository')
  end
  for _, client in ipairs(clients) do
    check_client(client)
  end
  vim.health.info('The log is ' .. vim.lsp.log.get_filename())
  vim.health.info('To check the ledger itself, run `bicameral doctor` in a terminal')
end

return M
