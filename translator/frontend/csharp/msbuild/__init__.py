"""As much of MSBuild as tells which files a project compiles, and with which symbols."""
