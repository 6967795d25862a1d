{{- if and .Values.existingSecret .Values.secrets }}
{{- fail "Set existingSecret or secrets, not both." }}
{{- end }}
{{- $name := include "plumbline.name" . }}
{{- $secret := .Values.existingSecret | default $name }}
{{- $unrouteSeconds := 5 }}
{{- $closeSeconds := 10 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "plumbline.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plumbline.selector" . | nindent 8 }}
      annotations:
        # Both are read at start-up, so a change must replace the pods.
        checksum/config: {{ list .Values.config .Values.secrets | toJson | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      terminationGracePeriodSeconds: {{ add $unrouteSeconds .Values.shutdownGraceSeconds $closeSeconds }}
      automountServiceAccountToken: false
      # A Service named "ollama" or "postgres" would otherwise fill the environment with its own names.
      enableServiceLinks: false
      # The pause container is then the first process, and reaps workers.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: plumbline
          image: {{ printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            - name: http
              containerPort: 8765
          envFrom:
            - secretRef:
                name: {{ $secret | quote }}
          env:
            # By name, so that a pod cannot start without it: each would keep threads of its own.
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: {{ $secret | quote }}
                  key: DATABASE_URL
            {{- $fixed := dict "HOST" "0.0.0.0" "PORT" "8765" "DATA_DIR" "/data" "CONFIG_FILE" "/app/config/plumbline.json" "SHUTDOWN_GRACE_SECONDS" .Values.shutdownGraceSeconds }}
            {{- $hosts := list $name (printf "%s.%s.svc" $name .Release.Namespace) .Values.ingress.host | compact }}
            {{- range $setting, $value := mergeOverwrite (dict "ALLOWED_HOSTS" $hosts "XDG_CACHE_HOME" "/tmp") .Values.settings $fixed }}
            - name: {{ $setting }}
              value: {{ include "plumbline.text" $value | quote }}
            {{- end }}
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 10
            timeoutSeconds: 10
          # This path does not ask the database: restarting pods would not bring it back.
          livenessProbe:
            httpGet: { path: /mcp/health, port: http }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            # Requests keep arriving until every proxy has heard that the pod is leaving.
            preStop:
              sleep: { seconds: {{ $unrouteSeconds }} }
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /app/config, readOnly: true }
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          emptyDir: { sizeLimit: {{ .Values.diskSize }} }
        - name: tmp
          emptyDir: {}
        - name: config
          configMap: { name: {{ $name }} }
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "plumbline.selector" . | nindent 14 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
