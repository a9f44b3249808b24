"""Mesa's validator, on text. `driver.validate` is the way in; `rules` describes each code."""
