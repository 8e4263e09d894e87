"""Measures one Redis-compatible server against its peers.

`catalog` defines each row from a data set (`datasets`) and a way to measure (`probes`). `runner`
turns rows into results, which `report` and `chart` present.
"""
