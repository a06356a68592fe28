"""Log lines, grouped by the statement that printed them. `method.py` lists the stages."""

from es_cluster.logs.detection import are_logs
from es_cluster.logs.method import find_statements, is_rare, urgency

__all__ = ["are_logs", "find_statements", "is_rare", "urgency"]
