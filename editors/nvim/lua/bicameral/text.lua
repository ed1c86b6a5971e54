local M = {}

--- One line with no control characters, safe for a prompt, a list or virtual text.
---@param text string
function M.one_line(text)
  return vim.trim((text:gsub('[%z\1-\32\127]+', ' ')))
end

---@param message string
---@param level? integer
function M.say(message, level)
  vim.notify('Bicameral: ' .. M.one_line(message), level or vim.log.levels.INFO)
end

---@param message string
function M.fail(message)
  -- Inside a command, an error-level message would be raised with a Lua traceback.
  vim.schedule(function()
    M.say(message, vim.log.levels.ERROR)
  end)
end

return M
