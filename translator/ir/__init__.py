"""The typed, structured IR where front ends and back ends meet. It imports no other part."""
