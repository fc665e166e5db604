{{ config(materialized='incremental') }}

select id, store_id, method, placed_at, {{ to_units('cents') }} as amount
from {{ source('raw', 'orders') }}
{% if is_incremental() %}
where placed_at > (select max(placed_at) from {{ this }})
{% endif %}
