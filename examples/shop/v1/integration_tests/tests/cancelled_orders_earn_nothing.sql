-- Customer 1 has two live orders and a cancelled one.
select *
from {{ ref('dim_customers') }}
where customer_id = 1
    and (order_count <> 2 or total_spent <> 123.80)
