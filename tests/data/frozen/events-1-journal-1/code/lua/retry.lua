local M = {}
local LIMIT = 3
M.pause = 5

function M.retry(tries)
  log('net', { 1, 2 }, [[once more]])
  sleep(M.pause)
  return tries < LIMIT
end

return M
