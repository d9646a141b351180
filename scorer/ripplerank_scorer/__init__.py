"""The link graph, the residual-push kernel, the store, and the loop that commits them."""
