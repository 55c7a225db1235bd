complete --keep-order --exclusive --command tintype --arguments "(TINTYPE_COMPLETE=fish tintype -- (commandline --current-process --tokenize --cut-at-cursor) (commandline --current-token))"
