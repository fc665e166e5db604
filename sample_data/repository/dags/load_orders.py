"""Copies each day's orders from the landing schema."""

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("load_orders", schedule="@daily"):
    SQLExecuteQueryOperator(task_id="load", conn_id="warehouse", sql="sql/load_orders.sql")
