with sales as (

    select
        customer_id,
        count(distinct order_id) as order_count,
        sum(amount) as revenue
    from {{ ref('fct_order_lines') }}
    group by customer_id

)

select
    customers.customer_id,
    customers.customer_name,
    customers.country_code,
    coalesce(sales.order_count, 0) as order_count,
    coalesce(sales.revenue, 0) as lifetime_revenue
from {{ ref('stg_customers') }} as customers
left join sales on sales.customer_id = customers.customer_id
