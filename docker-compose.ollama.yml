# Adds Ollama to the demo box. The app starts once the model has been pulled.
services:
  app:
    environment:
      OLLAMA_BASE_URL: http://ollama:11434
      NO_PROXY: ollama,${NO_PROXY:-}
    depends_on:
      ollama-pull:
        condition: service_completed_successfully

  ollama:
    profiles: !reset []

  ollama-pull:
    profiles: !reset []
