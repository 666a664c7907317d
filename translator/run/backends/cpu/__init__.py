"""The `cpu` back end: the very same .cu text, built by a host compiler against `hosts/cpu/`."""
