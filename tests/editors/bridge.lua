-- Lets a test drive Neovim: each line on stdin is a JSON list of Lua code and its arguments.
-- Prompts and messages are held for the test to read, through the hooks that picker plugins use.

Seen = { notices = {} }

vim.o.lines, vim.o.columns = 50, 200

function vim.notify(message)
  table.insert(Seen.notices, message)
end

function vim.ui.input(options, on_answer)
  Seen.input = { options = options, answer = on_answer }
end

function vim.ui.select(items, options, on_choice)
  Seen.select = { labels = vim.tbl_map(options.format_item, items), items = items, choose = on_choice }
end

function Screen()
  vim.cmd.redraw()
  local rows = {}
  for row = 1, vim.o.lines - 2 do
    local cells = {}
    for column = 1, vim.o.columns do
      cells[column] = vim.fn.screenstring(row, column)
    end
    rows[row] = table.concat(cells):gsub('%s+$', '')
  end
  return table.concat(rows, '\n')
end

local pending = ''
vim.fn.stdioopen({
  on_stdin = function(channel, chunks)
    if #chunks == 1 and chunks[1] == '' then
      vim.cmd('qall!')
    end
    pending = pending .. table.concat(chunks, '\n')
    if vim.endswith(pending, '\n') then
      local call = vim.json.decode(pending)
      pending = ''
      local ok, value = pcall(assert(loadstring(call[1])), unpack(call, 2))
      vim.fn.chansend(channel, vim.json.encode({ ok = ok, value = value }) .. '\n')
    end
  end,
})
