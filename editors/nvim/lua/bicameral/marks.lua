-- Signs beside bound code, and the timing of every redraw.

local lenses = require('bicameral.lenses')
local server = require('bicameral.server')
local statuses = require('bicameral.statuses')

local M = {}

local TYPING_PAUSE_MS = 150
-- Below the signs of diagnostics and of git plugins.
local SIGN_PRIORITY = 5
local HIGHLIGHTS = { drifted = 'BicameralDrifted', pending = 'BicameralPending', reflected = 'BicameralReflected' }

local namespace = vim.api.nvim_create_namespace('bicameral.signs')
--- The number of each buffer's newest refresh. The answers to older ones are dropped.
local newest = {}

vim.api.nvim_set_hl(0, 'BicameralDrifted', { link = 'DiagnosticSignWarn', default = true })
vim.api.nvim_set_hl(0, 'BicameralPending', { link = 'DiagnosticSignInfo', default = true })
vim.api.nvim_set_hl(0, 'BicameralReflected', { link = 'DiagnosticSignOk', default = true })

local function draw_signs(buffer, regions)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local marked = {}
  for _, region in ipairs(statuses.by_urgency(regions)) do
    for line = region.lines[1], math.min(region.lines[2], vim.api.nvim_buf_line_count(buffer)) do
      if not marked[line] then
        marked[line] = vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, {
          sign_text = '▎',
          sign_hl_group = HIGHLIGHTS[region.status],
          priority = SIGN_PRIORITY,
          invalidate = true,
          undo_restore = false,
        })
      end
    end
  end
end

--- Redraws after a pause. The old marks stay until the new ones arrive, so nothing flickers.
local function refresh(client, buffer, pause)
  local number = (newest[buffer] or 0) + 1
  newest[buffer] = number
  local function is_wanted()
    return newest[buffer] == number and vim.api.nvim_buf_is_loaded(buffer) and client.attached_buffers[buffer]
  end
  local function ask(method, draw)
    client:request(method, { textDocument = { uri = vim.uri_from_bufnr(buffer) } }, function(failure, result, context)
      if not failure and is_wanted() then
        draw(server.without_nulls(result), context)
      end
    end, buffer)
  end
  vim.defer_fn(function()
    if not is_wanted() then
      return
    end
    ask('textDocument/codeLens', function(found, context)
      lenses.draw(found or {}, context)
    end)
    ask('bicameral/regions', function(found)
      draw_signs(buffer, server.setting(client, 'signs', true) and found.regions or {})
    end)
  end, pause)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  local function on_change()
    if not client.attached_buffers[buffer] or client:is_stopped() then
      return true
    end
    refresh(client, buffer, TYPING_PAUSE_MS)
  end
  vim.api.nvim_buf_attach(buffer, false, { on_lines = on_change, on_reload = on_change })
  refresh(client, buffer, 0)
end

---@param client_id integer
function M.refresh_all(client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    refresh(client, buffer, 0)
  end
end

---@param buffer integer
function M.clear(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  lenses.clear(buffer)
end

return M
