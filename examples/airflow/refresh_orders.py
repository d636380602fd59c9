from datetime import datetime

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

# Without autocommit the statements are one transaction. Both tables reach the standby in one transaction too.
REFRESH = """
insert into mart.orders select * from staging.orders;
insert into mart.lines select * from staging.lines;
select duet.enqueue_group(array['mart.orders', 'mart.lines'], %(run)s);
"""

with DAG("refresh_orders", start_date=datetime(2027, 1, 1), schedule="@daily", catchup=False):
    SQLExecuteQueryOperator(
        task_id="refresh",
        conn_id="warehouse",
        sql=REFRESH,
        parameters={"run": "airflow {{ run_id }}"},
        autocommit=False,
    )
