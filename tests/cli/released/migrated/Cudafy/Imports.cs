// Written by cs2cu migrate, and compiled with the program's own files.
