# The same in every environment. What differs between them is under stacks/.
models: [models]
compatibility: BACKWARD

# By address; later entries win.
aspects:
  # Lineage is replayed when the graph is rebuilt, so it is kept for 30 days.
  Dataset.*:
    config:
      retention.ms: 2592000000
