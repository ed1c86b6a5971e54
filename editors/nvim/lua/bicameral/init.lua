local M = {}

--- Turns Bicameral on.
---@param config? vim.lsp.Config Merged into the server's configuration, such as `cmd` or `settings`.
function M.setup(config)
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.notify('Bicameral needs Neovim 0.11 or later.', vim.log.levels.ERROR)
  end
  M.register()
  vim.lsp.config('bicameral', config or {})
  vim.lsp.enable('bicameral')
end

--- Defines the command and the autocommands, which load the rest when it is first needed.
function M.register()
  vim.api.nvim_create_user_command('Bicameral', function(call)
    require('bicameral.commands').run(call)
  end, {
    desc = 'Record, find and review decisions',
    nargs = '*',
    range = true,
    bang = true,
    complete = function(word, line, cursor)
      return require('bicameral.commands').complete(word, line:sub(1, cursor))
    end,
  })

  local group = vim.api.nvim_create_augroup('bicameral', {})
  vim.api.nvim_create_autocmd({ 'LspAttach', 'LspDetach' }, {
    group = group,
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if not client or client.name ~= 'bicameral' then
        return
      elseif event.event == 'LspAttach' then
        require('bicameral.actions').take_over_commands(client)
        require('bicameral.marks').attach(client, event.buf)
      else
        require('bicameral.marks').clear(event.buf)
      end
    end,
  })
  -- vim.lsp.enable() waits for a file type, which transcripts and the like never get.
  vim.api.nvim_create_autocmd('BufReadPost', {
    group = group,
    callback = vim.schedule_wrap(function(event)
      if vim.api.nvim_buf_is_loaded(event.buf) and vim.bo[event.buf].filetype == '' then
        require('bicameral.server').attach_if_enabled(event.buf)
      end
    end),
  })
end

return M
