-- Neovim 0.12 turns lenses on for a whole buffer, those of the language's own server included.
-- So where the user hasn't turned them on, we draw ours and leave the switch alone.

local text = require('bicameral.text')

local M = {}

local codelens = vim.lsp.codelens
local namespace = vim.api.nvim_create_namespace('bicameral.lenses')

local function neovim_draws(client_id, buffer)
  return codelens.is_enabled ~= nil and codelens.is_enabled({ bufnr = buffer, client_id = client_id })
end

---@param lenses lsp.CodeLens[]
---@param context lsp.HandlerContext
function M.draw(lenses, context)
  local buffer = assert(context.bufnr)
  if not codelens.enable then
    -- Neovim 0.11 can be handed one server's lenses.
    return codelens.on_codelens(nil, lenses, context)
  end
  M.clear(buffer)
  if neovim_draws(context.client_id, buffer) then
    return
  end
  for _, lens in ipairs(lenses) do
    local row = lens.range.start.line
    local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1]
    if line and lens.command then
      local title = { text.one_line(lens.command.title), 'LspCodeLens' }
      local indent = { (' '):rep(vim.fn.strdisplaywidth(line:match('^%s*'))) }
      local above = { virt_lines = { { indent, title } }, virt_lines_above = true }
      -- A virtual line above the first one would be scrolled out of sight.
      vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, row > 0 and above or { virt_text = { title } })
    end
  end
end

--- Once a buffer was edited, Neovim 0.12 ignores a server's request to refresh its lenses. Off and on works.
---@param context lsp.HandlerContext
function M.refresh_built_in(context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    if neovim_draws(context.client_id, buffer) then
      codelens.enable(false, { bufnr = buffer })
      codelens.enable(true, { bufnr = buffer })
    end
  end
  -- Only this redraws for our answer when another server's came first.
  local handler = vim.lsp.handlers['workspace/codeLens/refresh']
  if handler then
    handler(nil, nil, context)
  end
end

---@param buffer integer
function M.clear(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
end

return M
