owner: "@acme/pipelines"
produces: [Dataset.UpstreamLineage, Chart.ChartInfo]
# Each crawl is sent as one transaction.
transactionalIdPrefix: lineage-crawler.
