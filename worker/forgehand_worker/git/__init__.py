"""Git. The supervisor keeps mirrors of its own, and reaches the agent's checkouts only as the agent."""
