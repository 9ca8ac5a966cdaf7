"""One module per command. They import heavy libraries late, so that an idle build stays quick."""
