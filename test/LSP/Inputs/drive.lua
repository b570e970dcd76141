-- Drives Neovim's own client by the `# STEP:` lines of the file $STEPS, and prints what it is told.
--
--   open FILE          edit that file
--   line N TEXT        replace a line, without saving
--   diagnostics        print those of all files
--   hover TEXT         and `definition` and `complete`: ask at the `^` in TEXT, which the file holds
--
-- Columns are printed in bytes, so Neovim has turned the server's UTF-16 units back.

local function say(text)
  io.stdout:write(text, "\n")
end

local function name_of(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ":.")
end

local function ask(method)
  local replies = assert(vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(), 60000))
  local _, reply = next(replies)
  assert(reply and not reply.error, vim.inspect(replies))
  return reply.result
end

local function move_to(marked)
  local before, after = marked:match("^(.-)%^(.*)$")
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local start = line:find(before .. after, 1, true)
    if start then
      return vim.api.nvim_win_set_cursor(0, { number, start - 1 + #before })
    end
  end
  error("the file does not hold " .. marked)
end

local steps = {}

function steps.open(path)
  vim.cmd("edit " .. vim.fn.fnameescape(path))
  assert(vim.wait(60000, function()
    local _, client = next(vim.lsp.buf_get_clients(0))
    return client and client.initialized
  end, 10), "the server did not start")
end

function steps.line(rest)
  local number, text = rest:match("^(%d+) (.*)$")
  vim.api.nvim_buf_set_lines(0, number - 1, tonumber(number), false, { text })
end

function steps.diagnostics()
  -- The server publishes before it answers a request.
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  ask("textDocument/hover")
  local lines = {}
  for _, item in ipairs(vim.diagnostic.get()) do
    local line = string.format("%s:%d:%d-%d: %s: %s", name_of(vim.uri_from_bufnr(item.bufnr)), item.lnum + 1,
      item.col + 1, item.end_col + 1, vim.diagnostic.severity[item.severity], item.message)
    for _, note in ipairs(item.user_data.lsp.relatedInformation or {}) do
      line = line .. string.format("\n%s:%d: NOTE: %s", name_of(note.location.uri),
        note.location.range.start.line + 1, note.message)
    end
    table.insert(lines, line)
  end
  table.sort(lines)
  say(#lines == 0 and "none" or table.concat(lines, "\n"))
end

function steps.hover(marked)
  move_to(marked)
  local result = ask("textDocument/hover")
  say(result and result.contents.value:gsub("```%a*\n?", ""):gsub("\n+", "\n"):gsub("\n$", "") or "none")
end

function steps.definition(marked)
  move_to(marked)
  local places = {}
  for _, place in ipairs(ask("textDocument/definition")) do
    table.insert(places, name_of(place.uri) .. ":" .. place.range.start.line + 1)
  end
  say(#places == 0 and "none" or table.concat(places, " "))
end

function steps.complete(marked)
  move_to(marked)
  local labels = {}
  local cursor = vim.api.nvim_win_get_cursor(0)[2]
  for _, item in ipairs(ask("textDocument/completion")) do
    local line = vim.api.nvim_get_current_line()
    local typed = line:sub(vim.str_byteindex(line, item.textEdit.range.start.character, true) + 1, cursor)
    if vim.startswith(item.label, typed) then
      table.insert(labels, item.label)
    end
  end
  table.sort(labels)
  say(#labels == 0 and "none" or table.concat(labels, " "))
end

vim.o.virtualedit = "onemore"
local ok, problem = pcall(function()
  for line in io.lines(vim.env.STEPS) do
    local step, rest = line:match("^# STEP: (%S+) ?(.*)$")
    if step then
      if step ~= "open" and step ~= "line" then
        say("> " .. step)
      end
      steps[step](rest)
    end
  end
end)
say(ok and "> end" or problem)
vim.cmd(ok and "qall!" or "cquit!")
