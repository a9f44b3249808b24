-- Uses Neovim as a person would, and prints what it saw as JSON. test_neovim.py judges that.

local function wait_for(what, find)
  local found
  assert(vim.wait(60000, function()
    found = find()
    return found ~= nil and found ~= false
  end, 50), "gave up waiting for " .. what)
  return found
end

local function lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
end

local function open(file, filetype)
  vim.cmd.edit(file)
  if filetype then
    vim.bo.filetype = filetype
  end
  wait_for("diagnostics", function() return vim.diagnostic.get(0)[1] end)
end

--- Moves the cursor, and returns its line counted from 0.
local function go_to(text)
  vim.fn.cursor(1, 1)
  return vim.fn.search("\\V" .. text, "c") - 1
end

local function code_action(title)
  vim.ui.select = function(items, _, choose)
    choose((assert(vim.iter(items):find(function(item) return item.action.title == title end))))
  end
  vim.lsp.buf.code_action()
end

local scenarios = {}

function scenarios.fix()
  open("fog.nir")
  go_to("fexp2")
  vim.lsp.buf.hover()
  local window = wait_for("the hover", function() return vim.b.lsp_floating_preview end)
  local hover = table.concat(lines(vim.api.nvim_win_get_buf(window)), "\n")

  local line = go_to("fneg")
  local function negations()
    return vim.iter(vim.diagnostic.get(0, { lnum = line }))
      :map(function(found) return found.code end)
      :filter(function(code) return code == "unsupported-negate" end)
      :totable()
  end
  wait_for("the target's rules", function() return negations()[1] end)
  local codes = negations()
  code_action("Lower this with `fneg`")
  wait_for("the finding to go", function() return vim.bo.modified and #negations() == 0 end)
  return { hover = hover, codes_before = codes, text_after = table.concat(lines(0), "\n") }
end

function scenarios.diff()
  open("passes.log", "mesa-nir")
  go_to("%4 = fneg")
  code_action("Show what nir_opt_algebraic changed")
  wait_for("the diff", function() return vim.bo.filetype == "diff" end)
  return { lines = lines(0) }
end

function scenarios.run()
  open("fog.nir")
  local line = go_to("%11 = iadd")
  go_to("impl main")
  code_action("Run shader")
  local hint = wait_for("the value", function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 }))
      :find(function(found) return found.inlay_hint.position.line == line end)
  end)
  return { hint = hint.inlay_hint.label }
end

function scenarios.slice()
  open("fog.nir")
  go_to("%11 = iadd")
  code_action("Show what this depends on")
  local faded = {}
  wait_for("the slice", function()
    for _, found in ipairs(vim.diagnostic.get(0)) do
      if found.code == "slice" then
        vim.list_extend(faded, vim.api.nvim_buf_get_lines(0, found.lnum, found.end_lnum + 1, true))
      end
    end
    return faded[1]
  end)
  return { faded = table.concat(faded, "\n") }
end

io.stdout:write(vim.json.encode(scenarios[arg[1]]()))
