local server = require('bicameral.server')
local text = require('bicameral.text')

local M = {}

local function set_text(buffer, code)
  local lines = vim.split(code:gsub('\r?\n$', ''), '\r?\n')
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  end
  vim.bo[buffer].modifiable = false
end

local function fill_window(client, diff, side)
  local buffer = vim.api.nvim_get_current_buf()
  local options = vim.bo[buffer]
  options.buftype, options.bufhidden, options.buflisted, options.swapfile = 'nofile', 'wipe', false, false
  options.modeline = false
  vim.api.nvim_buf_set_name(buffer, ('bicameral://%d/%s/%s'):format(buffer, side, diff.file_path))
  set_text(buffer, diff[side])
  options.filetype = vim.filetype.match({ filename = diff.file_path }) or ''
  vim.b[buffer].bicameral_side, vim.b[buffer].bicameral_root = side, client.root_dir
  vim.b[buffer].bicameral_target = { decision_id = diff.decision_id, region_id = diff.region_id, uri = diff.uri }
  -- A doubled % is a plain one. A single one could start an expression.
  vim.wo[0][0].winbar = side .. ': ' .. text.one_line(diff.symbol or diff.file_path):gsub('%%', '%%%%')
  vim.keymap.set('n', 'q', '<Cmd>tabclose<CR>', { buffer = buffer, nowait = true, desc = 'Close the diff' })
  vim.cmd.diffthis()
end

--- Opens the verified code against the present code, in a tab of their own.
---@param client vim.lsp.Client
---@param target { decision_id: string, region_id?: string }
function M.show(client, target)
  server.request(client, 'bicameral/diff', target, function(diff)
    vim.cmd.tabnew()
    fill_window(client, diff, 'verified')
    vim.cmd('rightbelow vnew')
    fill_window(client, diff, 'present')
    if diff.cannot_restore then
      text.say('no safe undo: ' .. diff.cannot_restore .. '.')
    end
  end)
end

--- Keeps open diffs current, so that a verdict given from one is about the code that it shows.
---@param client_id integer
function M.refresh_all(client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  for _, buffer in ipairs(client and vim.api.nvim_list_bufs() or {}) do
    local target = vim.b[buffer].bicameral_target
    if target then
      client:request('bicameral/diff', target, function(failure, diff)
        if not failure and vim.api.nvim_buf_is_loaded(buffer) then
          set_text(buffer, diff[vim.b[buffer].bicameral_side])
        end
      end)
    end
  end
end

return M
