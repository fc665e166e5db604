select
    city,
    {{ dbt.date_trunc('day', 'placed_at') }} as order_day,
    {{ dbt_utils.pivot('method', var('payment_methods'), then_value='amount', suffix='_total') }}
from {{ ref('stg_orders') }}
join {{ ref('stores') }} using (store_id)
{{ dbt_utils.group_by(2) }}
