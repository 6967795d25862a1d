replicaCount: 2

image:
  # No image is published: build the Dockerfile, and push it where the cluster can pull it.
  repository: registry.example/plumbline
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret of your own, whose keys are settings. It holds DATABASE_URL, a login (AUTH_USERS) and model keys.
# Default: the one that is named as the Deployment is.
existingSecret: ""
# Or its content, for the chart to make it. Helm keeps these values in its record of the release.
secrets: {}

# Any other settings, by the names in docs/settings.md.
settings: {}

# The content of plumbline.json. Write a key as ${NAME}, and put NAME in the Secret.
config: {}

# How long runs may go on once a pod is told to stop. The pod's grace period follows from it.
shutdownGraceSeconds: 60

# A pod holds the server and four queries, each of a little over QUERY_MEMORY_MB.
resources:
  requests:
    cpu: "1"
    memory: 2Gi
  limits:
    cpu: "4"
    memory: 12Gi

# The disk holds only caches (MAX_CACHE_MB), uploads on their way in and what queries spill.
diskSize: 20Gi

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  # Let through bodies of MAX_UPLOAD_MB, and do not buffer replies.
  annotations: {}

# For files that plumbline.json names. Its own folder is /app/config.
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
