set edit:completion:arg-completer[tintype] = { |@words|
    var index = (count $words)
    set index = (- $index 1)

    put (env _CLAP_IFS="\n" _CLAP_COMPLETE_INDEX=(to-string $index) TINTYPE_COMPLETE="elvish" tintype -- $@words) | to-lines
}

