-- Starts `tonyc lsp` for Tony and YAML files. Copy this file to ~/.config/nvim/plugin/.
-- It needs Neovim 0.7 or later.

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = "*.tony",
  command = "set filetype=tony syntax=yaml commentstring=#\\ %s",
})

-- The root is the top of the Git repository, or else the working folder.
local function find_root(buffer)
  local folder = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":p:h")
  while vim.fn.getftype(folder .. "/.git") == "" do
    local parent = vim.fn.fnamemodify(folder, ":h")
    if parent == folder then
      return vim.fn.getcwd()
    end
    folder = parent
  end
  return folder
end

local clients = {}

vim.api.nvim_create_autocmd("FileType", {
  pattern = { "tony", "yaml" },
  callback = function(event)
    local config = { name = "tonyc", cmd = { "tonyc", "lsp" }, root_dir = find_root(event.buf) }
    if vim.lsp.start then
      vim.lsp.start(config)
    else
      clients[config.root_dir] = clients[config.root_dir] or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, clients[config.root_dir])
    end
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = event.buf })
    vim.keymap.set("n", "gd", vim.lsp.buf.definition, { buffer = event.buf })
  end,
})
