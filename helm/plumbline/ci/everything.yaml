# Every optional part of the chart.
replicaCount: 3
image:
  tag: "1.0"
  pullSecrets: [registry]
secrets:
  DATABASE_URL: postgres://plumbline:example@postgres.example/plumbline
  AUTH_USERS: analyst:example
settings:
  MAX_QUERY_ROWS: 20000000
  OFFLINE: true
  NO_PROXY: [ollama, .svc]
config:
  sources:
    parcels: /sources/parcels.parquet
ingress:
  enabled: true
  className: nginx
  host: plumbline.example
  tlsSecret: plumbline-tls
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 510m
extraVolumes:
  - name: sources
    persistentVolumeClaim: { claimName: sources }
extraVolumeMounts:
  - { name: sources, mountPath: /sources, readOnly: true }
podAnnotations:
  example.com/team: planning
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - { key: analysis, operator: Exists }
