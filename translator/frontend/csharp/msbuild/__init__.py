"""Evaluates just enough of MSBuild's project format to tell which files a project compiles, and with which symbols."""
