"""The Query-Summarize graph (Meina, "Query-context Search Result Clustering basing on Graphs").

Its nodes are terms. `similarity` weighs every pair, `growth` picks the edges, `modules` splits the graph and `rank`
orders its terms.
"""
