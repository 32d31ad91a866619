"""What an agent asks for: steps, with their actions, targets and claims."""
