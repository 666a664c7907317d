"""`cs2cu migrate`: a project that runs an old CUDAfy program, unedited, on today's .NET and GPUs."""
