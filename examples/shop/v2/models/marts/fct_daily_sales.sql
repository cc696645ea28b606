select
    cast(ordered_at as date) as order_date,
    count(distinct order_id) as order_count,
    sum(amount) as revenue
from {{ ref('fct_order_lines') }}
group by 1
