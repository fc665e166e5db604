sources:
  - name: raw
    tables:
      - name: orders
        description: Loaded each night by the load_orders DAG.

models:
  - name: revenue
    description: Revenue for each city and day, by payment method.
    config:
      group: finance

groups:
  - name: finance
    owner: {name: Finance}

exposures:
  - name: sales_dashboard
    type: dashboard
    owner: {name: Finance}
    depends_on: ["ref('revenue')"]
