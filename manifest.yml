# Paste this at https://api.slack.com/apps → Create New App → From a manifest.
display_information:
  name: Nodbot
  description: A team assistant that acts only when someone nods.
  background_color: "#1f3a5f"
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Nodbot
    always_online: true
  shortcuts:
    - name: Remind me about this
      type: message
      callback_id: about
      description: Set a reminder that links to this message
  slash_commands:
    - command: /nod
      description: Ask Nodbot
      usage_hint: help | ask … | remind in 20 minutes stretch | agenda
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # hear mentions
      - channels:history # follow and read the threads that it is in
      - groups:history
      - mpim:history
      - channels:read # see who reads a channel
      - groups:read
      - mpim:read
      - im:history # hear direct messages
      - im:read # find the direct messages that came while it was down
      - im:write # open a direct message, for what is private
      - chat:write
      - commands
      - files:read # read the files that people attach
      - files:write # post charts, large results, and drafts too long for a card
      - reactions:write # show at once that a message was seen
      - usergroups:read # roles in the policy
      - users:read # name, time zone, language, and who is a full member
      - users:read.email # mail to a mentioned person, and Reply-To
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_shared
      - channel_unshared
      - file_deleted
      - member_joined_channel
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - team_join
      - user_change
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
