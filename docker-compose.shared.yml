# Opens the demo box to the network, with a login.
services:
  app:
    ports: !override
      - 8765:8765
    environment:
      AUTH: ""
      AUTH_USERS: ${AUTH_USERS:?set AUTH_USERS to name:password,name:password}
