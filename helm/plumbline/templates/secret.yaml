{{- if .Values.secrets }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
data:
  {{- range $setting, $value := .Values.secrets }}
  {{ $setting }}: {{ include "plumbline.text" $value | b64enc | quote }}
  {{- end }}
{{- end }}
