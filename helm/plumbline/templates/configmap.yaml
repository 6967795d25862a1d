apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
data:
  plumbline.json: {{ toJson .Values.config | quote }}
