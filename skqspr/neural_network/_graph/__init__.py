"""A message-passing network on the graphs of molecules."""
