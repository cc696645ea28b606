{{ config(materialized='incremental', unique_key='order_line_id') }}

select
    order_lines.order_line_id,
    order_lines.order_id,
    order_lines.line_number,
    orders.customer_id,
    order_lines.product_id,
    orders.ordered_at,
    order_lines.quantity,
    order_lines.quantity * order_lines.unit_price as amount
from {{ ref('stg_order_lines') }} as order_lines
inner join {{ ref('stg_orders') }} as orders on orders.order_id = order_lines.order_id
where orders.status <> 'cancelled'
{% if is_incremental() %}
    and orders.ordered_at >= (select coalesce(max(ordered_at), '1900-01-01') from {{ this }})
{% endif %}
