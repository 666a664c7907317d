"""Facts about the IR: ranges, aliasing, flow, loops and dependence. Nothing here changes a program."""
