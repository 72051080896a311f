"""Views into a model: derivations, tables of agents, closed forms and surprisal by word."""
