-- Hands over what pandoc's JSON leaves out.

-- An equation, as MathML. Its signs are characters there, where TeX has names for them.
function Math(math)
  math.text = pandoc.write(pandoc.Pandoc({ pandoc.Plain({ math }) }), "html", { html_math_method = "mathml" })
  return math
end

-- A picture that the file holds, saved in the working directory under the digest of its address.
function Image(image)
  local _, content = pandoc.mediabag.lookup(image.src)
  if content and image.src:sub(1, 5) ~= "data:" then
    local file = assert(io.open(pandoc.utils.sha1(image.src), "wb"))
    file:write(content)
    file:close()
  end
end
